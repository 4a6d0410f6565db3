# GPT-4o rewrites vanilla traces, as in the paper. Its refined ones are from DeepSeek-R1, which
# DeepSeek no longer serves, so they come from a later model of theirs with thinking on.
out: runs/table4/traces
reasoning: {data: AI-MO/NuminaMath-CoT, holdout: 0.1, sample: 4500}
refined:
  model: "openai:deepseek-v4-pro"
  extra_body: {thinking: {type: enabled}}
  base_url: https://api.deepseek.com/v1
  api_key_env: DEEPSEEK_API_KEY
curious: "openai:gpt-4o"
run: {concurrency: 64}
