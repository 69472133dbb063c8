"""Does a system prompt make a local model a better plan reviewer, or only a grumpier one?"""
