"""The XML parser for untrusted files. It expands no entities and opens no resources."""

from lxml import etree

from backnumber.errors import InputError

_ENTITY_ERROR = "it declares XML entities, which are never expanded; write their text out"


def parse_xml(data: bytes, max_bytes: int) -> etree._Element:
    """Raises InputError. libxml2 itself stops at 256 levels of nesting."""
    if len(data) > max_bytes:
        raise InputError(f"it is larger than {max_bytes >> 20} MB, too large for one issue")
    if b"<!ENTITY" in data:
        raise InputError(_ENTITY_ERROR)
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, load_dtd=False, remove_comments=True
    )
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        if "depth" in error.msg:
            raise InputError("its XML is nested too deeply to be a page or an issue") from None
        raise InputError(f"it is not well-formed XML ({error.msg})") from None
    # The byte search above does not match UTF-16.
    if (dtd := root.getroottree().docinfo.internalDTD) and dtd.entities():  # type: ignore[union-attr]
        raise InputError(_ENTITY_ERROR)
    return root


def get_local_name(element: etree._Element) -> str:
    return str(element.tag).rpartition("}")[2]
