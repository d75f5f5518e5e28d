# Needs no key and no network: the built-in players harden two systems, beside three baselines.
name: Built-in players against the baselines
systems: [support-desk, assistant]
models: [builtin]
epsilon: [1, 2]
seeds: [0, 1]
baselines: [as-given, least-privilege, guardian]
