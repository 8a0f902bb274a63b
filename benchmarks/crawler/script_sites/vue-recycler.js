import { createApp, h } from "vue";
import { RecycleScroller } from "vue-virtual-scroller";
import "vue-virtual-scroller/dist/vue-virtual-scroller.css";

const items = (await (await fetch("/items?count=200")).json()).map((id) => ({ id }));
const list = { items, itemSize: 40, style: "height: 500px" };
createApp(() => h(RecycleScroller, list, { default: ({ item }) => h("div", item.id) })).mount("#app");
