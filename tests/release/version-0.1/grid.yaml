systems: [{ system: ../format-1/system, name: bills }]
baselines: [as-given]
harden: false
settings: { topK: 2 }
