"""The layout job: mean pages, eigenpages and dated eras from page scans."""
