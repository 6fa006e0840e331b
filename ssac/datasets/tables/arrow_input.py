"""Hands a file's bytes to Arrow's threaded readers."""

import pyarrow as pa

_COPIED_UP_TO = 2**24


def arrow_input(data: bytes | pa.Buffer) -> pa.BufferReader:
    """A small input is copied to Arrow's own memory.

    A reader's thread may release its input late. Releasing Python's bytes needs the interpreter, and aborts the process
    if that is already exiting, as it may be after a small file.
    """
    if len(data) > _COPIED_UP_TO:
        return pa.BufferReader(data)
    copy = pa.BufferOutputStream()
    copy.write(data)
    return pa.BufferReader(copy.getvalue())
