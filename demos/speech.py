"""A recogniser hears sounds; the language model knows which words people say."""

from explain import explain

explain("speech.jsonl")
