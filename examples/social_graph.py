"""Map who is friends with whom: follow only friend links between member pages, and print just that graph.

python examples/social_graph.py https://example.org/members/ada out "a[rel~=friend]" > friends.tsv

The last argument is a CSS selector for a friend link on that site.
"""

import sys

import gossamer

first_member, folder, friend_link = sys.argv[1:]


def friends(page):
    return page.links_in(friend_link)


crawl = gossamer.crawl(first_member, folder, on_page=friends)

# crawl.graph() has every link between two members. To keep only friendships, ask the stored pages again.
ends = {row["url"]: row["redirect_to"] for row in crawl.pages(all=True) if row["redirect_to"]}
members = {row["url"] for row in crawl.pages()}
for row in crawl.analyse(friends):
    for friend in dict.fromkeys(ends.get(url, url) for url in row["value"]):
        if friend in members and friend != row["url"]:
            print(row["url"], friend, sep="\t")
