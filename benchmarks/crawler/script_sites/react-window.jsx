import { createRoot } from "react-dom/client";
import { FixedSizeList } from "react-window";

const items = await (await fetch("/items?count=200")).json();
createRoot(document.getElementById("app")).render(
  <FixedSizeList height={400} itemCount={200} itemSize={35}>
    {({ index, style }) => <div style={style}>{items[index]}</div>}
  </FixedSizeList>,
);
