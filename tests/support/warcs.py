"""WARC records, written by hand."""

HOST = "http://a.test"


def record(kind, path, block, year=2020, **headers):
    fields = {
        "WARC-Type": kind,
        "WARC-Target-URI": f"<{HOST}{path}>" if path.startswith("/") else path,
        "WARC-Date": f"{year}-01-01T00:00:00Z",
        "Content-Type": "text/html" if kind == "resource" else "application/http; msgtype=response",
        **{f"WARC-{name.replace('_', '-')}": value for name, value in headers.items()},
        "Content-Length": len(block),
    }
    head = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
    return f"WARC/1.0\r\n{head}\r\n".encode() + block + b"\r\n\r\n"


def response(path, body="", status=200, http="", kind="response", **options):
    head = f"HTTP/1.1 {status} Whatever\r\nContent-Type: text/html\r\n{http}\r\n".encode()
    return record(kind, path, head + (body.encode() if isinstance(body, str) else body), **options)
