"""A stand-in for an OIDC provider, on loopback."""

import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import jwt
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa

AUDIENCE = "catalog"
KEYS = {
    "rsa": ("RS256", rsa.generate_private_key(65537, 2048)),
    "ec": ("ES256", ec.generate_private_key(ec.SECP256R1())),
    "ed": ("EdDSA", ed25519.Ed25519PrivateKey.generate()),
    "next": ("ES256", ec.generate_private_key(ec.SECP256R1())),
}


def published(kid):
    algorithm, key = KEYS[kid]
    return jwt.get_algorithm_by_name(algorithm).to_jwk(key.public_key(), as_dict=True) | {"kid": kid}


class Provider(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.issuer = f"http://127.0.0.1:{self.server_port}/realm"
        self.discovery = {"issuer": self.issuer, "jwks_uri": f"{self.issuer}/keys"}
        self.keys = [published(kid) for kid in ("rsa", "ec", "ed")]
        self.status, self.visits = 200, 0

    def token(self, kid="rsa", *, header=None, algorithm=None, key=None, **claims):
        usual = {
            "iss": self.issuer,
            "aud": AUDIENCE,
            "exp": time.time() + 600,
            "sub": "u1",
            "roles": ["reader"],
        }
        payload = {name: value for name, value in (usual | claims).items() if value is not None}
        header = {"kid": kid} if header is None else header
        return jwt.encode(payload, KEYS[kid][1] if key is None else key, algorithm or KEYS[kid][0], header)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        is_discovery = self.path == "/realm/.well-known/openid-configuration"
        self.server.visits += is_discovery
        self.send_response(self.server.status)
        self.end_headers()
        self.wfile.write(
            json.dumps(self.server.discovery if is_discovery else {"keys": self.server.keys}).encode()
        )

    def log_message(self, *_):
        pass


@contextmanager
def running_provider():
    with Provider() as provider:
        thread = threading.Thread(target=provider.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield provider
        finally:
            provider.shutdown()
            thread.join()
