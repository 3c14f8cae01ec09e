"""Training, storing and running the Compositional Vector Grammar."""
