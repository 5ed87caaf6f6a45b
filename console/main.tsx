import { MutationCache, QueryCache, QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { RouterProvider } from "@tanstack/react-router";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { errorCodeOf } from "./api.ts";
import { router } from "./router.tsx";
import { ignoreDoublePresses } from "./ui/double-press.ts";
import "./styles.css";

const queries: QueryClient = new QueryClient({
  defaultOptions: {
    queries: { retry: false },
    // When the browser is offline, a decision must fail immediately. It must not be queued and sent when the network
    // returns.
    mutations: { networkMode: "always" },
  },
  queryCache: new QueryCache({
    onError(error) {
      const { pathname, href } = router.state.location;
      if (errorCodeOf(error) === "unauthenticated" && pathname !== "/sign-in") {
        void router.navigate({ to: "/sign-in", search: pathname === "/" ? {} : { next: href }, replace: true });
      }
    },
  }),
  // A change can affect any screen, so every mutation refreshes all visible data, whether it succeeded or failed.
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
