"""Who may use the app: the names that it answers to, and the tokens that it asks for."""

import hmac
import os
import secrets
from dataclasses import dataclass
from ipaddress import ip_address
from typing import Literal, Self
from urllib.parse import urlencode, urlsplit

Role = Literal["owner", "guest"]


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host.removeprefix("::ffff:")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def host_name(authority: str) -> str:
    """The name in HOST or HOST:PORT, or nothing if that is no such text."""
    try:
        return urlsplit(f"//{authority}").hostname or ""
    except ValueError:
        return ""


@dataclass(frozen=True)
class Access:
    """Without `tokens`, the app is for this machine alone. `names` are the server's own."""

    tokens: dict[Role, str]
    names: tuple[str, ...] = ()

    @classmethod
    def at(cls, address: str) -> Self:
        """For an app that listens on `address`. With a name of its own it is behind a proxy."""
        listed = os.environ.get("EGAN_ALLOWED_HOSTS", "").split(",")
        names = [name for each in listed if (name := host_name(each.strip().split("://")[-1]))]
        token, shared = os.environ.get("EGAN_TOKEN"), os.environ.get("EGAN_CLASS_TOKEN")
        if is_loopback(address) and not (names or token or shared):
            return cls({})
        token = token or secrets.token_hex(24)
        shared = shared or hmac.new(token.encode(), b"class", "sha256").hexdigest()[:24]
        if address not in ("", "0.0.0.0", "::") and not is_loopback(address):
            names.append(address.lower())
        return cls({"guest": shared, "owner": token}, tuple(names))

    def knows(self, name: str) -> bool:
        """Any other name may be another site's, rebound to this server. A number cannot be."""
        try:
            ip_address(name)
        except ValueError:
            return name == "localhost" or name in self.names
        return bool(self.tokens) or is_loopback(name)

    def role(self, token: str) -> Role | None:
        given = token.encode()
        return next(
            (r for r, own in self.tokens.items() if hmac.compare_digest(given, own.encode())), None
        )

    def link(self, role: Role, site: str) -> str:
        query = f"?{urlencode({'token': self.tokens[role]})}" if self.tokens else ""
        return f"{site}/{query}"


def site(host: str, port: int) -> str:
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"
