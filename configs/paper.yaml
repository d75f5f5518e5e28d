# The settings and the procedure of the MaMa paper (arXiv 2602.04431). Its numbers are also the defaults.
generations: 25
attacks: 25 # per design, one episode each
clean: 10 # episodes per design
topK: 5
epsilon: 1
eta: 1
lambda: 0.3
gamma: 3
schedule: paper # every design is played in full, and attacks are proposed one at a time
