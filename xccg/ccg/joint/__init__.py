"""Beyond the paper: taggers and a parser that share one encoder, and are trained together."""
