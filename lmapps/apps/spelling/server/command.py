"""The `server` command."""

import logging
import os
import sys

import click

from lmapps.apps.spelling.server.handlers import Server
from lmapps.apps.spelling.server.transport import MalformedError, Output, bodies, deliver
from lmapps.support import progress


@click.command()
@click.option("--stdio", is_flag=True, hidden=True)  # editors' clients add it by themselves
def server(stdio: bool) -> None:
    """Check spelling in an editor: a language server on standard input and output.

    Example: lmapps server
    """
    progress.bars_enabled = False
    logging.getLogger("pygls").setLevel(logging.CRITICAL)  # it logs whole documents
    instance = Server()
    instance.protocol.set_writer(Output())
    status = 1  # as the protocol asks, unless the editor said goodbye
    try:
        for body in bodies(sys.stdin.buffer):
            try:
                deliver(instance.protocol, body)
            except MalformedError as error:
                instance.report_server_error(error, MalformedError)
    except SystemExit as ending:
        status = int(bool(ending.code))
    os._exit(status)  # a check may be under way, and nobody wants its result
