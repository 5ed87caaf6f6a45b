import { MutationCache, QueryCache, QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { RouterProvider } from "@tanstack/react-router";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { codeOf } from "./api.ts";
import { router } from "./router.tsx";
import { ignoreDoublePresses } from "./ui/double-press.ts";
import "./styles.css";

const queries: QueryClient = new QueryClient({
  defaultOptions: {
    queries: { retry: false },
    // Offline, a decision must fail at once, and not wait to be sent whenever the network returns.
    mutations: { networkMode: "always" },
  },
  queryCache: new QueryCache({
    onError(error) {
      const { pathname, href } = router.state.location;
      if (codeOf(error) === "unauthenticated" && pathname !== "/sign-in") {
        void router.navigate({ to: "/sign-in", search: pathname === "/" ? {} : { next: href }, replace: true });
      }
    },
  }),
  // One change can show on any screen, so every change, and every refused one, refreshes what is on show.
  mutationCache: new MutationCache({ onSettled: () => queries.invalidateQueries() }),
});

ignoreDoublePresses();

createRoot(document.getElementById("root") ?? document.body).render(
  <StrictMode>
    <QueryClientProvider client={queries}>
      <RouterProvider router={router} />
    </QueryClientProvider>
  </StrictMode>,
);
