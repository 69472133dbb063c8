"""From a model's name to a GGUF on disk."""
