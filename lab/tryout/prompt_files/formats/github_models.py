"""GitHub Models' `.prompt.yml`."""

from pathlib import Path

from pydantic import BaseModel, Field

from lab.study.document import YamlDocument
from lab.tryout.prompt_files.formats.chat import system_text
from lab.tryout.prompt_files.sources import PromptSource
from lab.tryout.prompt_files.taken import Taken

SIGN = r"(?m)\A(?:\s|#.*|---)*+(?=\w+:)(?s:.*?)^messages:(?:\s|#.*)*+-\s++(?:role|content):"


class _Message(BaseModel, defer_build=True):
    role: str
    content: str = ""


class _File(BaseModel, defer_build=True):
    messages: tuple[_Message, ...]
    model: object = None
    parameters: object = Field(None, alias="modelParameters")
    response_format: object = Field(None, alias="responseFormat")
    json_schema: object = Field(None, alias="jsonSchema")


def read(text: str, source: PromptSource) -> Taken:
    file = YamlDocument(Path(source.label), text).parse(_File)
    settings = file.model_dump(by_alias=True, exclude={"messages"}, exclude_none=True)
    messages = [(message.role, message.content) for message in file.messages]
    return system_text(source, messages, settings, template=r"\{\{[^{}\n]*+\}\}")
