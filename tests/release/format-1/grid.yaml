format: 1
job: harden
systems:
  - ./system
seeds:
  - 0
  - 1
baselines:
  - as-given
settings:
  generations: 2
