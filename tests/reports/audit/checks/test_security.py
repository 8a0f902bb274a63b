"""Certificates and mixed content, on real TLS servers."""

import ssl
from datetime import UTC, datetime, timedelta

import pytest
import trustme
from audit_sites import found, links, page
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from fetching import certified

from gossamer.testing import Response


def in_days(days):
    return datetime.now(UTC) + timedelta(days=days, hours=1)


@pytest.mark.parametrize(
    ("days", "insecure", "words"), [(5, False, "5 days after"), (-2, True, "ended on"), (90, False, "")]
)
def test_a_certificate_near_its_end(serve, crawled, tmp_path, days, insecure, words):
    context, ca_file = certified(tmp_path, "127.0.0.1", not_after=in_days(days))
    site = serve({"/": page("tea")}, tls=context)
    audit = crawled(site, ca_file=ca_file, insecure=insecure).audit("security")
    assert found(audit, site, "check", "url") == [("certificate_expiring", "/")] * bool(words)
    assert all(words in row["detail"] for row in audit)
    assert not any("certificate" in gap for gap in audit.not_checked())


def alone(folder, issuer, name="127.0.0.1", *, public=True, with_issuer=False, **options):
    """A server's context. A public authority's certificate says where its issuer's can be had."""
    issued = issuer.issue_cert(name, **options)
    leaf = x509.load_pem_x509_certificate(issued.cert_chain_pems[0].bytes())
    if public:
        where = x509.AccessDescription(x509.OID_CA_ISSUERS, x509.UniformResourceIdentifier("http://ca.test/ca.der"))
        dates = leaf.not_valid_before_utc, leaf.not_valid_after_utc
        builder = x509.CertificateBuilder(leaf.issuer, leaf.subject, leaf.public_key(), 7, *dates, [*leaf.extensions])
        key = serialization.load_pem_private_key(issuer.private_key_pem.bytes(), None)
        leaf = builder.add_extension(x509.AuthorityInformationAccess([where]), False).sign(key, hashes.SHA256())
    chain = leaf.public_bytes(serialization.Encoding.PEM) + issuer.cert_pem.bytes() * with_issuer
    (folder / "server.pem").write_bytes(chain + issued.private_key_pem.bytes())
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "server.pem")
    return context


@pytest.mark.parametrize(
    ("options", "knows_root", "check"),
    [
        ({}, False, "missing_intermediate_certificate"),
        ({"public": False}, True, "missing_intermediate_certificate"),
        ({"public": False}, False, "broken_link"),  # a private authority
        ({"with_issuer": True}, False, "broken_link"),  # it is the root that is unknown
        ({"name": "other.test"}, True, "broken_link"),
        ({"not_after": in_days(-2)}, True, "broken_link"),
    ],
)
def test_a_missing_intermediate_is_told_from_what_browsers_refuse(serve, crawled, tmp_path, options, knows_root, check):
    (root := trustme.CA()).cert_pem.write_to_path(str(tmp_path / "root.pem"))
    other = serve({"/a": page("a")}, tls=alone(tmp_path, root.create_child_ca(), **options))
    site = serve({"/": page(links(other.url("/a")))})
    crawl = crawled(
        site, check_external=True, allow_private=True, ca_file=tmp_path / "root.pem" if knows_root else None
    )
    assert found(crawl.audit("broken,security,unverified"), other, "check", "url") == [(check, "/a")]
    assert any("intermediate" in gap for gap in crawl.audit("broken").not_checked()) == (check != "broken_link")
    assert not other.requests


def test_mixed_content(serve, crawled, tmp_path):
    context, ca_file = certified(tmp_path, "127.0.0.1")
    body = "<img src=http://a.test/i><iframe src=http://a.test/f></iframe><form action=http://a.test/s></form>"
    body += links("http://a.test/", "/upgraded") + "<img src=//a.test/fine><link rel=stylesheet href=/s.css>"
    routes = {
        "/": page(body, head="<meta property=og:image content=http://a.test/card>"),
        "/upgraded": Response(200, {"Content-Security-Policy": "upgrade-insecure-requests"}, page(body)),
        "/s.css": Response(200, {"Content-Type": "text/css"}, "a { background: url(http://a.test/b) }"),
    }
    site = serve(routes, tls=context)
    assert found(crawled(site, ca_file=ca_file, check_assets=True).audit("mixed_content"), site, "page", "url") == [
        *(("/", f"http://a.test/{name}") for name in "fis"),
        ("/s.css", "http://a.test/b"),
    ]
