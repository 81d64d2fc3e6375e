"""Where the server listens, and where others can reach it."""

import errno
import ipaddress
import socket

import psutil

from transformer.errors import InputError, require_whole_number

USUAL_PORTS = range(8501, 8601)
EVERYWHERE = ("0.0.0.0", "::")
VIRTUAL_ADAPTERS = ("docker", "br-", "veth", "virbr", "vmnet", "vbox", "utun", "tun", "virtual")


def free_port(host: str, port: int | None) -> int:
    if port is not None:
        require_whole_number("The port", port, 1, 65535)
    for candidate in USUAL_PORTS if port is None else [port]:
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            socket.create_server((host, candidate), family=family).close()
            return candidate
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise InputError(
                    f"Cannot listen on {host}:{candidate}: {error.strerror}."
                ) from None
    raise InputError(f"Port {candidate} is in use. Choose another with --port.")


def url_of(host: str, port: int) -> str:
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


def network_addresses() -> list[str]:
    """This computer's, likeliest first. It asks the system, and sends nothing."""
    states, found = psutil.net_if_stats(), []
    for adapter, addresses in psutil.net_if_addrs().items():
        for address in addresses:
            is_down = adapter in states and not states[adapter].isup
            if address.family == socket.AF_INET and not is_down:
                ip = ipaddress.ip_address(address.address)
                is_virtual = adapter.lower().startswith(VIRTUAL_ADAPTERS)
                found += [] if ip.is_loopback else [(is_virtual, ip.is_link_local, str(ip))]
    return [address for *_, address in sorted(found)]
