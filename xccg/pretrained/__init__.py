"""A pretrained BERT encoder: the network, its word pieces, and a reader of checkpoints."""
