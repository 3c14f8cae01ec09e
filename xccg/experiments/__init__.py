"""What researchers run over whole systems: sweeps, reports, benchmarks and distillation."""
