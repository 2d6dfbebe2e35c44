"""Reading what lies at a web address."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import requests
from requests.adapters import HTTPAdapter
from urllib3.exceptions import ProtocolError
from urllib3.util import Retry

from graphsum.errors import InputError, errors_at
from graphsum.files.limits import MAX_WHOLE_BYTES
from graphsum.files.reading import check_size

MIRROR = "GRAPHSUM_MIRROR"  # an environment variable: the address under which each file lies as HOST/PATH

_TIMEOUT_SECONDS = 30  # of silence
_RETRY = Retry(
    total=3,
    connect=0,  # without a network, the answer comes at once
    read=1,
    backoff_factor=0.5,
    status_forcelist=(429, 500, 502, 503, 504),
    respect_retry_after_header=False,
    raise_on_status=False,
)


def mirrored(url: str) -> str:
    """The address to ask in place of `url`."""
    mirror = os.environ.get(MIRROR)
    return f"{mirror.rstrip('/')}/{url.partition('://')[2]}" if mirror else url


@contextmanager
def fetching(on_bytes: Callable[[int], object]) -> Iterator[Callable[[str], bytes]]:
    """Yield a function from an address to its content, which keeps its connection and reports each part's size."""

    def fetch(url: str) -> bytes:
        content = bytearray()
        try:
            with errors_at(url), session.get(url, stream=True, timeout=_TIMEOUT_SECONDS) as response:
                if response.status_code != requests.codes.ok:
                    raise InputError(f"the server answered {response.status_code} {response.reason}")
                for part in response.iter_content(2**16):
                    content += part
                    check_size(len(content), MAX_WHOLE_BYTES)
                    on_bytes(len(part))
        except requests.RequestException as error:
            raise InputError(_cause(error), url) from error
        return bytes(content)

    with requests.Session() as session:
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=_RETRY))
        yield fetch


def _cause(error: BaseException) -> str:
    """The first error, without the layers that the libraries wrap it in."""
    while earlier := error.__cause__ or error.__context__:
        error = earlier
        if isinstance(error, ProtocolError):
            return "the connection broke off"
    return getattr(error, "strerror", None) or str(error)
