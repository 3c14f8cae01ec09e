"""The two papers joined: the SU-RNN reranks the CCG parser's k-best derivations."""
