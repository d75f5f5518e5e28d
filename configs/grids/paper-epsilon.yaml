# The MaMa paper's larger ε (arXiv 2602.04431). Each cell here hardens against its own ε.
# To attack one hardened design with a larger ε, as the paper does, use: mama eval SYSTEM --design FILE
# The models are placeholders: the paper's, as Ollama and OpenAI name them. Copy this file and put in yours.
# Run it with --dry-run first.
name: More hostile agents
systems: [travel, assistant, newsroom, codegen]
models:
  - name: paper
    agentModel: ollama:llama3.3:70b # the judges use it too, unless you add judgeModel
    adversaryModel: ollama:qwen3:32b
    designerModel: openai:gpt-5.1
epsilon: [1, 2, 3, 4]
seeds: [0, 1, 2]
baselines: [least-privilege, guardian]
settings:
  schedule: paper # lean, the default, skips what cannot change the result
  generations: 25
  attacks: 25
  clean: 10
  topK: 5
