"""`check`: an audit of a folder or a site, through a crawl that is not kept."""
