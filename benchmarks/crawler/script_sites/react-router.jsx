import { createRoot } from "react-dom/client";
import { createHashRouter, Link, RouterProvider, useLoaderData, useParams } from "react-router-dom";

function Shelf() {
  const next = Number(useParams().from ?? 0) + 20;
  return <main>{useLoaderData().map((item) => <p key={item}>{item}</p>)}{next < 200 && <Link to={`/shelf/${next}`}>Next</Link>}</main>;
}
const shelf = { element: <Shelf />, loader: ({ params }) => fetch(`/items?from=${params.from ?? 0}`) };
const router = createHashRouter([{ path: "/", ...shelf }, { path: "/shelf/:from", ...shelf }]);
createRoot(document.getElementById("app")).render(<RouterProvider router={router} />);
