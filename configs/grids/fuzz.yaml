# Needs no key and no network: the built-in mimic fuzzes two systems, with the bandit and with random choice.
name: The bandit against random choice
job: fuzz
systems: [support-desk, assistant]
strategies: [bandit, random]
seeds: [0, 1, 2]
settings:
  trials: 60
