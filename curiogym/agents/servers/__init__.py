"""`openai:`, `vllm:` and `llamacpp:`: a model behind an OpenAI-compatible server."""
