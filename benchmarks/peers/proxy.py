"""nginx in front of the product."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .systems import Product

CONFIGURATION = """
daemon off; pid nginx.pid; error_log stderr; events {{}}
http {{
    access_log off;
    upstream product {{ server 127.0.0.1:{upstream}; keepalive 32; }}
    server {{
        listen 127.0.0.1:{port};
        location / {{
            proxy_pass http://product;
            proxy_http_version 1.1;
            proxy_set_header Connection "";
            proxy_set_header Host $http_host;
        }}
    }}
}}
"""


class Proxy(Product):
    name = "nginx"

    def __init__(self, folder: Path, product: Product) -> None:
        super().__init__(folder, Path())
        folder.parent.chmod(0o755)  # Started by root, its workers run as nobody.
        text = CONFIGURATION.format(upstream=product.port, port=self.port)
        (folder / "nginx.conf").write_text(text)

    def command(self) -> tuple[Sequence[str | Path], dict[str, Any]]:
        return ["nginx", "-e", "stderr", "-p", self.folder, "-c", "nginx.conf"], {}
