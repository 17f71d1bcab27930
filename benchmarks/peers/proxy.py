"""nginx in front of the product, with or without a shared cache."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .systems import Product

CONFIGURATION = """
daemon off; pid nginx.pid; error_log stderr; events {{}}
http {{
    access_log off;
    proxy_cache_path cache keys_zone=suggestions:50m inactive=10s use_temp_path=off;
    upstream product {{ server 127.0.0.1:{upstream}; keepalive 32; }}
    server {{
        listen 127.0.0.1:{port};
        location / {{
            proxy_pass http://product;
            proxy_http_version 1.1;
            proxy_set_header Connection "";
            proxy_set_header Host $http_host;
            proxy_cache {cache};
            proxy_ignore_headers Cache-Control;
            proxy_cache_valid 200 1s;
        }}
    }}
}}
"""


class Proxy(Product):
    name, most_per_second = "nginx", 150_000

    def __init__(self, folder: Path, product: Product, *, cache: bool, asks: str = "") -> None:
        """With `asks`, every request is for that text, and so nearly all are hits."""
        super().__init__(folder, Path())
        folder.parent.chmod(0o755)  # Started by root, its workers run as nobody.
        self.asks = asks
        zone = "suggestions" if cache else "off"
        text = CONFIGURATION.format(upstream=product.port, port=self.port, cache=zone)
        (folder / "nginx.conf").write_text(text)

    def command(self) -> tuple[Sequence[str | Path], dict[str, Any]]:
        return ["nginx", "-e", "stderr", "-p", self.folder, "-c", "nginx.conf"], {}

    def path(self, typed: str) -> str:
        return super().path(self.asks or typed)
