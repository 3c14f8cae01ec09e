"""The shift-reduce CCG parser of Xu, Auli and Clark 2016."""
