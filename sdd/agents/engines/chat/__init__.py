"""The Chat Completions API, as OpenAI and the many servers that imitate it speak it."""
