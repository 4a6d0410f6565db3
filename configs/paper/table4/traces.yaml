# The paper's teachers: DeepSeek-R1 for refined traces, and GPT-4o to rewrite vanilla ones.
out: runs/table4/traces
reasoning: {data: AI-MO/NuminaMath-CoT, holdout: 0.1, sample: 4500}
refined:
  model: "openai:deepseek-reasoner"
  base_url: https://api.deepseek.com/v1
  api_key_env: DEEPSEEK_API_KEY
curious: "openai:gpt-4o"
run: {concurrency: 64}
