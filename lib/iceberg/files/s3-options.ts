/** What is left out, the AWS SDK takes from its usual environment variables and files. */
export interface S3Options {
  /** For a service other than Amazon's, such as MinIO. */
  readonly endpoint?: string | undefined;
  readonly region?: string | undefined;
  readonly credentials?:
    | { readonly accessKeyId: string; readonly secretAccessKey: string; readonly sessionToken?: string }
    | undefined;
  /** Puts the bucket in the path and not in the host name. By default, true when there is an endpoint. */
  readonly forcePathStyle?: boolean | undefined;
}
