import { ApolloClient, HttpLink, InMemoryCache } from "@apollo/client";

/** The stock cache: no type policies, no `update` functions, no `refetchQueries`. */
export function createClient(endpoint: string, token: string): ApolloClient {
  return new ApolloClient({
    link: new HttpLink({ uri: endpoint, headers: { Authorization: `Bearer ${token}` } }),
    cache: new InMemoryCache(),
  });
}
