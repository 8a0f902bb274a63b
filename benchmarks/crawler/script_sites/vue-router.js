import axios from "axios";
import { createApp, h, ref } from "vue";
import { createRouter, createWebHashHistory, RouterLink, RouterView } from "vue-router";

const shelf = {
  props: ["from"],
  setup({ from }) {
    const items = ref([]);
    // axios copies the token from a cookie into a header.
    axios.get("/token").then(() => axios.post("/guarded", { from })).then(({ data }) => (items.value = data));
    return () => items.value.map((item) => h("p", item));
  },
};
const routes = [{ path: "/", redirect: "/shelf/0" }, { path: "/shelf/:from", component: shelf, props: true }];
const menu = () => [...Array(10).keys()].map((n) => h(RouterLink, { to: `/shelf/${20 * n}` }, () => `Shelf ${n}`));
createApp(() => [h("nav", menu()), h(RouterView)]).use(createRouter({ history: createWebHashHistory(), routes })).mount("#app");
