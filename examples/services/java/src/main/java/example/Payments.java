package example;

import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

@SpringBootApplication(proxyBeanMethods = false)
public class Payments {
  public static void main(String[] arguments) {
    SpringApplication.run(Payments.class, arguments);
  }

  @Bean(destroyMethod = "shutdown")
  RedissonClient redisson(@Value("${REDIS_URL}") String url) {
    Config config = new Config();
    config.useSingleServer().setAddress(url);
    return Redisson.create(config);
  }
}
