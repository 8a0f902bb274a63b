import { html, LitElement } from "lit";

class Shelf extends LitElement {
  items = [];
  async more() {
    if (this.busy || this.items.length >= 200) return;
    this.busy = true;
    this.items.push(...(await (await fetch(`/items?from=${this.items.length}`)).json()));
    this.busy = false;
    this.requestUpdate();
  }
  firstUpdated() {
    this.more();
  }
  render() {
    const scrolled = ({ target }) => target.scrollTop + target.clientHeight > target.scrollHeight - 10 && this.more();
    return html`<div style="height: 300px; overflow: auto" @scroll=${scrolled}>${this.items.map((item) => html`<p>${item}</p>`)}</div>`;
  }
}
customElements.define("shop-shelf", Shelf);
document.getElementById("app").append(new Shelf());
