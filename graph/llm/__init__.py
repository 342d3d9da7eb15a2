"""The optional LLM. It reads, drafts and summarises. Where it fails, the local path goes on."""
