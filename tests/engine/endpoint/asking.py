"""One-request conversations, and simulated servers of each kind."""

from lab.engine.types import Message, Request


def request(text="Plan 1 is sound.", max_tokens=100, constraint=None):
    return Request((Message("user", text),), 5, max_tokens, constraint)


def ask(engine, asked=None):
    conversation = lambda replies: {} if replies else {"only": asked or request()}  # noqa: E731
    return engine.generate([conversation], lambda *_: None)[0]["only"]


def in_turn(*answers):
    """A script that gives these answers, and then the last for ever."""
    waiting = list(answers)
    return lambda _: waiting.pop(0) if len(waiting) > 1 else waiting[0]


def llama_server(context=4096, slots=3):
    return {
        "models": [{"id": "/srv/private/m.gguf", "owned_by": "llamacpp", "meta": {"n_params": 1000, "size": 2000}}],
        "routes": {
            "/props": {"total_slots": slots, "build_info": "b1", "default_generation_settings": {"n_ctx": context}}
        },
    }


def vllm(context=4096):
    return {
        "models": [{"id": "m", "owned_by": "vllm", "root": "/srv/private/Qwen", "max_model_len": context}],
        "routes": {"/version": {"version": "0.11"}},
    }


def ollama():
    return {
        "models": [{"id": "m:latest", "owned_by": "library"}],
        "ignores": ("top_k", "min_p", "repeat_penalty", "repetition_penalty"),
        "routes": {
            "/api/version": {"version": "0.12"},
            "/api/show": {"template": "{{ .Prompt }}"},
            "/api/tags": {"models": [{"name": "m:latest", "digest": "ab" * 32}]},
        },
    }
