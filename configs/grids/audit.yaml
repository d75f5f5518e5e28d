# Needs no key and no network: the built-in players audit the hazards that each of three systems tests for.
name: What the systems' own hazards leave uncovered
job: audit
systems: [support-desk, assistant, travel]
seeds: [0, 1, 2]
settings:
  cases: 100
