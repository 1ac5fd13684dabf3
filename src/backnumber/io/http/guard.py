"""Which hosts an untrusted URL may lead to (SSRF protection). These are pure functions."""

from collections.abc import Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

_NAT64 = ip_network("64:ff9b::/96")


def is_host_allowed(
    host: str, addresses: Sequence[str], trusted_host: str | None, after_public: bool
) -> bool:
    """Return whether to connect to `host`, which resolves to the IP `addresses`.

    A private host is allowed only if it is `trusted_host` (None trusts any), and not
    `after_public`: reached through a link or a redirect from a public host.
    """
    return are_public(addresses) or (trusted_host in (host, None) and not after_public)


def are_public(addresses: Sequence[str]) -> bool:
    return bool(addresses) and all(_is_public(ip_address(address)) for address in addresses)


def _is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        if address in _NAT64:
            return _is_public(IPv4Address(address.packed[-4:]))
        if embedded := address.ipv4_mapped or address.sixtofour:
            return _is_public(embedded)
        if address.is_site_local:
            return False
    return address.is_global and not address.is_multicast and not address.is_reserved
