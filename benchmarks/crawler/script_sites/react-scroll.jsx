import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import InfiniteScroll from "react-infinite-scroll-component";

function App() {
  const [items, setItems] = useState([]);
  const more = async () => setItems([...items, ...(await (await fetch(`/items?from=${items.length}`)).json())]);
  useEffect(() => void more(), []);
  return (
    <InfiniteScroll dataLength={items.length} next={more} hasMore={items.length < 200} loader={<p>Loading...</p>}>
      {items.map((item) => <p key={item} style={{ height: 60 }}>{item}</p>)}
    </InfiniteScroll>
  );
}
createRoot(document.getElementById("app")).render(<App />);
