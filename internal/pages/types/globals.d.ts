declare module "*.css" {
  const sheet: CSSStyleSheet;
  export default sheet;
}

/** What the playground's CDN scripts define, as far as it is used. Absent when the CDN is out of reach. */
interface Window {
  React?: { createElement(component: object, props: object): object };
  ReactDOM?: { createRoot(container: Element): { render(element: object): void } };
  GraphiQL?: {
    createFetcher(options: {
      url: string;
      enableIncrementalDelivery: boolean;
      fetch(url: string, request: RequestInit): Promise<Response>;
    }): object;
  };
}
