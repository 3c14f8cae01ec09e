"""The paper's design: a POS tagger, a supertagger and a parser, trained one after another."""
