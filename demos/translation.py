"""A word-for-word translation scores well until a language model reads it."""

from explain import explain

explain("translation.nbest")
