# The settings of the MaMa paper (arXiv 2602.04431), which are also the defaults. Name a model with --model.
generations: 25
attacks: 25 # per design, one episode each
clean: 10 # episodes per design
topK: 5
epsilon: 1
eta: 1
lambda: 0.3
gamma: 3
