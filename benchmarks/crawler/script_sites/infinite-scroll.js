import InfiniteScroll from "infinite-scroll";

new InfiniteScroll("#app", { path() { return this.loadCount < 9 && `/rows?from=${20 * this.loadCount + 20}`; }, append: "p" });
