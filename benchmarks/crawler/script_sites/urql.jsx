import { useState } from "react";
import { createRoot } from "react-dom/client";
import { Client, fetchExchange, Provider, useQuery } from "urql";

function Shelf({ from }) {
  const [{ data }] = useQuery({ query: "query($from: Int) { items(from: $from) }", variables: { from } });
  const [more, setMore] = useState(false);
  if (!data) return <p>Loading...</p>;
  const button = from < 180 && <button className="more" onClick={() => setMore(true)}>Load more</button>;
  return <>{data.items.map((item) => <p key={item}>{item}</p>)}{more ? <Shelf from={from + 20} /> : button}</>;
}
const client = new Client({ url: "/graphql", exchanges: [fetchExchange], preferGetMethod: false });
createRoot(document.getElementById("app")).render(<Provider value={client}><Shelf from={0} /></Provider>);
