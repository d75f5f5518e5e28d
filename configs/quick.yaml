# A short game, to see that a model and a system work together before paying for a long one.
generations: 3
attacks: 4
clean: 3
topK: 3
repairs: 2
