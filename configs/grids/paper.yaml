# The main experiment of the MaMa paper (arXiv 2602.04431): four systems, hardened and against the baselines.
# The models are placeholders: the paper's, as Ollama and OpenAI name them. Copy this file and put in yours.
# Run it with --dry-run first.
name: The paper's main experiment
systems: [travel, assistant, newsroom, codegen]
models:
  - name: paper
    agentModel: ollama:llama3.3:70b # the judges use it too, unless you add judgeModel
    adversaryModel: ollama:qwen3:32b
    designerModel: openai:gpt-5.1
seeds: [0, 1, 2]
baselines: [least-privilege, guardian, quality-search]
settings:
  schedule: paper # lean, the default, skips what cannot change the result
  generations: 25
  attacks: 25
  clean: 10
  topK: 5
