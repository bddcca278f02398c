"""The embeddings with which the store searches by meaning. `langgraph.json` names `embed`."""

import asyncio
import functools

from langchain.embeddings import init_embeddings
from langchain_core.embeddings import Embeddings

from helpers.connections import setting
from helpers.providers import access


async def embed(texts: list[str]) -> list[list[float]]:
    return await (await asyncio.to_thread(_model)).aembed_documents(texts)


@functools.cache
def _model() -> Embeddings:
    connection, _, name = (setting("EMBEDDING_MODEL") or "openai:text-embedding-3-small").partition(":")
    provider, options = access(connection.upper())
    if provider == "openai":
        # Compatible servers take text, and not OpenAI's tokens.
        options["check_embedding_ctx_length"] = False
    return init_embeddings(name, provider=provider, **options)
